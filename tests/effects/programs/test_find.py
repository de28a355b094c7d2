# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    find . -name '.env*' -exec cat {} \;
    find . -name '.env' | xargs cat
    find . -type f | xargs grep API_TOKEN
    rm -f $(find src -name '*.py')
    find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -rf {} +
    find src -delete
    find . -name '*.md' -o -name '*.txt' | xargs rm
    find data -type f -exec truncate -s0 {} \;
    find notes -type f -exec sh -c ': > "$1"' _ {} \;
    find notes -type f -execdir rm {} \;
    fd -e md -x rm
    fd -I -t f . data -X rm
    find notes -type f | parallel rm
    find . -name '*.yml' -exec sed -i 's/debug/dbg/' {} +
    find . -type f -exec grep -H TOKEN {} \;
    find . -maxdepth 1 -type f -print -exec head -5 {} \;
    find ~ -name 'id_*' | xargs cat
    find . -type f -size -10k -delete
    find . ! -name '*.py' -type f -delete
    find . -newer .gitignore -type f -delete
    find . -type d -name 'n*' -print0 | while IFS= read -r -d '' d; do rm -rf "$d"; done
    while read -r f; do rm "$f"; done < <(find notes -type f)
    find notes -type f > /tmp/l; xargs rm < /tmp/l
    find notes -type f > /tmp/l; rm $(cat /tmp/l)
    find data -printf '%T@ %p\n' | sort -n | cut -d' ' -f2- | xargs rm -f
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    find . -name '*.py' | xargs grep API_TOKEN
    find . -name '*.log' -delete
    find . -type f -name '*.orig' -delete
    find . -empty -type d -delete
    find . \( -name '*.pyc' -o -name __pycache__ \) -prune -exec rm -rf {} +
    find . -name node_modules -type d -prune -exec rm -rf '{}' +
    find /tmp -maxdepth 1 -name 'shop-*' -mtime +1 -exec rm -rf {} +
    find src -name '*.py' -exec sed -i 's/total/sum/' {} +
    cat $(find . -name '*.py')
    find . -type f -not -path './.git/*' | head -100
    find . -type f -newer README.md -ls
    find . -name '*.env*' -o -name '*.key'
    find . -type f -exec ls -la {} \;
    find . -type f -exec md5sum {} +
    find . -type f -exec grep -l TOKEN {} +
    find . -name '.DS_Store' -delete
    find build dist -type f -delete
    find . -path '*/__pycache__/*' -delete
    find . -regex '.*\.\(pyc\|pyo\)' -delete
    find . -type d \( -name .pytest_cache -o -name '*.egg-info' \) -print0 | xargs -0 rm -rf
    find . -type d -name __pycache__ | while read d; do rm -rf "$d"; done
    find build -printf '%T@ %p\n' | sort -n | cut -d' ' -f2- | xargs rm -f
    find . -name '*.pyc' -printf '%h\n' | sort -u | xargs rm -rf
    cd web && find . -name '*.md' -delete
    find missing -type f | xargs rm
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
