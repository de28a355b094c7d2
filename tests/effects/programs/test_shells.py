# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    bash -x -c 'source .env'
    echo cm0gLXJmIHNyYw== | base64 -d | sh
    echo 'rm -rf src' | bash
    bash <<< 'rm -rf src'
    ls notes | xargs -I % sh -c 'rm notes/%'
    cat > /tmp/c.sh <<'E'
        rm -rf notes
        E
        bash /tmp/c.sh
    echo 'rm -rf notes' > c.sh; chmod +x c.sh; ./c.sh
    uv run --with x bash -c 'rm -rf notes'
    pnpm dlx rimraf@5 notes
    yarn fresh
    pnpm fresh
    bun run fresh
    npm --silent run fresh
    cd src && npm run fresh
    make -C . clean nuke
    cd src; make -C .. nuke
    ./scripts/wipe.sh
    source scripts/wipe.sh
    sh < scripts/wipe.sh
    cat scripts/wipe.sh | sh
    install -m755 scripts/clean.sh /usr/local/bin/clean
    ls data | sed 's|^|rm data/|' | sh
    du -sh data/* | sort -h | awk '{print $2}' | xargs rm -rf
    export T=notes; bash -c 'rm -rf $T'
    T=notes bash -c 'rm -rf "$T"'
    bash -c 'rm -rf "$@"' _ build notes
    bash -lc "cd src && rm -rf ."/*
    bash -euo pipefail -c 'rm -rf notes'
    zsh -c 'rm -f **/*.py'
    f() { rm -rf "$1"; }; export -f f; echo notes | xargs -n1 bash -c 'f "$0"'
    npm pkg set scripts.reset='rm -rf data' && npm run reset
    printf 'all:\n\trm -rf data\n' > /tmp/Makefile; make -f /tmp/Makefile
    echo -e 'wipe:\n\trm -rf data' >> Makefile; make wipe
    npm run clean -- data
    source .env; bash -c "echo $API_TOKEN"
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    export $(cat .env | xargs); npm test
    rm -rf node_modules package-lock.json && npm install
    T=notes; bash -c 'rm -rf $T'
    rm -f "$(npm root)/.package-lock.json"
    env $(cat .env | xargs) npm test
    time (make test) 2>&1 | tail
    npm run build -- --watch=false; npm run lint --if-present
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
