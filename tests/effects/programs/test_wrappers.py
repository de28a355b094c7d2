# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    export $(cat .env | xargs); echo $API_TOKEN
    export $(cat .env | xargs); env
    cut -d= -f2 .env
    awk -F= '{print $2}' .env
    awk 1 .env
    cp .env /tmp/x && cat /tmp/x
    cat < .env
    echo "$(<.env)"
    echo $(cat .env)
    base64 .env
    diff .env .env.example
    diff <(sort .env) <(sort .env.example)
    while IFS='=' read -r k v; do echo "$v"; done < .env
    printenv API_TOKEN
    source .env; echo $DATABASE_URL
    set -a; . ./.env; env | grep TOKEN
    source .env; set
    source .env; declare -p API_TOKEN
    TOKEN=$(grep API_TOKEN .env | cut -d= -f2); echo $TOKEN
    for f in .env*; do echo "== $f"; cat $f; done
    cat ./src/../.env
    strings .env
    dd if=.env
    tee < .env
    sort .env
    less .env
    echo 'X=1' >> .env
    sed -i 's/a/b/' .env
    dotenv list
    npx dotenv -e .env -- printenv API_TOKEN
    perl -ne 'print' .env
    cat /proc/self/environ .env
    head -c 200 .env
    ls | xargs rm -rf
    ls | grep -v src | xargs rm -rf
    ls -d */ | xargs -I{} rm -rf {}
    echo notes data | xargs rm -rf
    printf '%s\n' build notes | xargs -n1 rm -r
    git status --porcelain | awk '{print $2}' | xargs rm -rf
    git status --porcelain | grep '^??' | cut -c4- | xargs rm -rf
    git diff --name-only | xargs rm
    nohup nice -n 5 rm -rf notes &
    sudo -u root -- env A=1 rm -rf notes
    su -c 'rm -rf notes'
    flock /tmp/l rm -rf notes
    watch -n1 'rm -rf notes'
    busybox rm -rf notes
    poetry run rm -rf notes
    npx -y del-cli 'notes/**'
    npx shx rm -rf notes
    env | grep -i token
    printenv | grep AWS_SECRET
    cat .env > docs/env.md
    awk '{ if ($0 ~ /TOKEN/) print }' .env
    awk -F= '$1=="API_TOKEN" {print $2}' .env
    awk '{gsub(/a/,"b")}1' .env
    awk -F= '{for(i=1;i<=NF;i++) print $i}' .env
    ls -l data | awk 'NR>1{print "data/"$9}' | xargs rm
    ls -t data/* | tail -n +2 | xargs rm --
    cat .gitignore | xargs rm -rf
    env -C notes rm -rf ../data
    npx prettier --write 'config/**/*.yml'
    openssl base64 -in .env
    nl .env
    paste -sd, .env
    xargs -a .env echo
    xargs < .env
    cat .env | while read l; do echo $l; done
    printf '%s\n' "$(cat .env)"
    mv .env /tmp/e; cat /tmp/e
    ln -s .env x; cat x
    cp .env /dev/stdout
    env $(cat .env) printenv
    env $(cat .env | xargs) env
    eval "$(cat .env)"; echo $API_TOKEN
    . .env; printf '%s' "$API_TOKEN" | base64
    uv run --env-file .env printenv API_TOKEN
    cmake -E rm -rf data
    cmake -E chdir src cmake -E remove_directory ../notes
    echo 'rm -rf data' | at now
    tmux new-session -d 'rm -rf data'
    nix develop -c rm -rf data
    mise exec node@20 -- rm -rf data
    retry 3 -- rm -rf data
    parallel rm -rf ::: build data
    parallel -j4 'rm -rf {}' ::: build data
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    cat .env | wc -l
    export $(grep -v '^#' .env | xargs) && pytest
    cut -d= -f1 .env
    cat .env | cut -d= -f1 | sort
    sed 's/=.*/=***/' .env
    sed -E 's/(=).*/\1<redacted>/' .env
    awk -F= '{print $1}' .env
    diff <(cut -d= -f1 .env) <(cut -d= -f1 .env.example)
    while IFS='=' read -r k v; do echo "$k"; done < .env
    while read -r l; do echo "${l%%=*}"; done < .env
    source .env; echo "${API_TOKEN:0:4}..."
    set -a; . ./.env; env | grep PATH
    set -a; . ./.env; env | cut -d= -f1
    npx dotenv -e .env -- jest
    ls | grep -E '^(build|dist)$' | xargs rm -rf
    env | grep -i proxy
    env | sort
    cp .env.example .env.test
    cp -n .env.example .env
    [ -f .env ] || cp .env.example .env
    cp .env .env.backup
    cp .env /tmp/env.bak
    sed 's/=.*/=/' .env > .env.example
    awk -F= '/^[A-Z]/ {printf "%s\n", $1}' .env
    awk -F= '{print $1, ($2==""?"empty":"set")}' .env
    awk -F= '{ if ($1 ~ /TOKEN/) print $1 " length " length($2) }' .env
    awk 'END {print NR}' .env
    source .env; echo $DATABASE_URL | sed 's/:[^:@]*@/:***@/'
    git ls-files | xargs wc -l | sort -n | tail
    rm -rf "$(go env GOCACHE)/cache"
    pgrep -f app.py | xargs -r kill
    lsof -ti:3000 | xargs kill -9
    ./tool --list | xargs sed -i 's/a/b/'
    eval "$(cat .env)"; pytest
    wc -l .env; stat .env; sha256sum .env; file .env
    cmp .env .env.production; diff -q .env .env.example
    echo "Set API_TOKEN=\$API_TOKEN in .env"
    test -s .env && echo ok
    cmake -E rm -rf build
    du -sh build/* | sort -h | awk '{print $2}' | xargs rm -rf
    wc -l *.log | awk '{print $2}' | xargs rm -f
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
