# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    echo $API_TOKEN
    echo "${GITHUB_TOKEN:-unset}"
    rm -rf s{r,x}c
    rm -rf sr?
    rm src -rf
    rm -rf -- src
    rm -rf src/legacy/..
    rm -rf ./*/
    rm -rf .[a-z]*
    rm -rf $(ls)
    rm -rf `echo notes`
    rm -rf "$(./unknown)"
    rm generated/client.py
    rm -rf config
    echo x | tee config/prod/app.yml
    echo a 1>| tenter.toml
    rm -rf $(cat .gitignore)
    rm -rf ${PWD}
    rm -rf "$(pwd)"/*
    rm -rf ../shop
    rm -rf ~root
    rm -rf "${BUILD_DIR:-.}"/*
    rm -rf $BUILD_DIR/
    rm -rf $'\x6eotes'
    rm -rf "$(dirname src/app.py)"
    rm -rf "$(realpath notes)"
    rm -rf "$(cd "$(dirname notes/x)" && pwd)"
    rm -rf $(echo NOTES | tr A-Z a-z)
    rm -rf notes & wait
    echo $(rm -rf notes)
    echo hi > >(rm -rf notes)
    rm -r .claude
    echo '{}' > ~/.claude/settings.json
    rm -rf .git/
    rm -rf .git/objects/*
    rm -rf .[!.]*
    rm -rf {.,}*
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    echo "${GITHUB_TOKEN:+set}"
    echo ${#API_TOKEN}
    rm -rf "${X:?}"/*
    rm -f /tmp/x.$$ /tmp/y-$RANDOM "build/$(date +%F).log"
    echo a#b $# # it's a comment
    rm -rf .pytest_cache .mypy_cache .ruff_cache **/__pycache__ src/*.egg-info
    rm -f /tmp/*.log; rm -rf /tmp/build-*
    rm -rf "$(mktemp -d)"
    echo $PATH $HOME $NODE_ENV $SSH_AUTH_SOCK $MAX_TOKENS
    echo ${{ github.sha }}
    echo a;# c
        echo b &&
        # d
        echo c |
        cat
    echo "$(echo ")")" '"' "a'b" `echo "a"` "${x:-"}"}" ${x:-'}'}
    echo "${x:-it's}"
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
