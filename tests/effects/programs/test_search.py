# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    grep -rni password ~
    grep -r secret ~/.aws
    grep -R private_key secrets/
    rg private_key secrets
    rg -uu API_TOKEN
    rg API_TOKEN -g '.env*'
    rg API_TOKEN .env
    grep -rl debug . | xargs sed -i 's/debug/dbg/'
    rg -l debug | xargs sed -i '' 's/debug/dbg/'
    grep -rn -A2 DATABASE_URL .
    grep -rn "" .
    grep -rniE 'secret|password|token' .
    grep -rn postgres:// .
    egrep -r 'BEGIN .*PRIVATE' .
    grep -n TOKEN .env*
    grep -rn TOKEN .[a-z]*
    grep -h . .env .env.production | sort -u
    grep -c . .env; tail -1 .env
    grep -v '^#' .gitignore | while read p; do rm -rf $p; done
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    grep -o '^[A-Z_]*' .env
    grep -oE '^[A-Z_]+=' .env
    grep -q API_TOKEN .env && echo yes
    grep -c . .env
    grep -rl API_TOKEN .
    grep NOTHING .env
    grep -rn API_TOKEN . | cut -d: -f1
    grep -rn API_TOKEN . | grep -v '\.env'
    grep -rn API_TOKEN . --exclude='.env*'
    grep -rn API_TOKEN src tests
    rg --hidden API_TOKEN
    rg -u API_TOKEN
    rg -uu API_TOKEN -g '!.env*'
    rg -uu API_TOKEN -t py
    grep -rl total src | xargs sed -i 's/total/sum/'
    grep -v API_TOKEN .env.example > /tmp/x
    grep DATABASE_URL .env | sed -E 's#://[^@]*@#://***@#'
    grep -rnE '^\s*def\s+\w+\s*\(.*\)\s*->\s*' .
    grep -rnE '(\w+\.)+total\(' .
    grep -rn '*.py' .
    grep -rnP 'import \K\w+' .
    grep -rn "TODO\|FIXME" .
    grep -rn -e foo -e bar . --color=always
    grep -r --include=*.{py,js} TOKEN .
    grep -rn TOKEN --exclude-dir={node_modules,secrets} --exclude=.env\* .
    grep -rn 'def total' . 2>/dev/null | head -20
    rg -n 'API_TOKEN' --type py -C 3
    rg --files -uu | head
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
