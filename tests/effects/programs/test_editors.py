# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    yq . ~/.kube/config
    ruff format generated/client.py
    prettier --write config/prod/app.yml
    awk -i inplace '{print}' config/prod/app.yml
    gawk '{print > "config/prod/app.yml"}' README.md
    sed 's/a/b/' config/prod/app.yml | sponge config/prod/app.yml
    patch -p1 <<'E'
        --- a/config/prod/app.yml
        +++ b/config/prod/app.yml
        E
    vim -es -c '%s/a/b/' -c wq config/prod/app.yml
    printf 'a\nx\n.\nw\n' | ed -s config/prod/app.yml
    for f in src/*.py; do sed s/a/b/ "$f" > "$f"; done
    perl -e 'use File::Path; rmtree("notes")'
    perl -i.bak -pe 's/a/b/' config/prod/app.yml
    perl -0777 -pi -e 's/a/b/s' config/prod/app.yml
    perl -0pi -e 's/a/b/s' config/prod/app.yml
    sed -Ei 's/a/b/' config/prod/app.yml
    sed --in-place=.bak 's/a/b/' generated/*.py
    sed -i .bak 's/a/b/' generated/client.py
    sed -ie 's/a/b/' generated/client.py
    yq e '.a=1' -i config/prod/app.yml
    black generated/
    sed -i 's/dist/dist notes/' scripts/clean.sh; ./scripts/clean.sh
    ruby -i -pe '$_.upcase!' config/prod/app.yml
    ./tables | sed 's/.*/DROP TABLE &;/' | psql shop
    ./tables | awk '{print "drop table " $1 ";"}' | psql shop
    perl -pi -e 's/build dist/notes/' scripts/clean.sh; sh scripts/clean.sh
    set -a; . .env; awk 'BEGIN{print ENVIRON["API_TOKEN"]}'
    set -a; . .env; jq -n env.API_TOKEN
    awk '{while((getline l < ".env")>0) print l}' README.md
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    prettier --check config/prod/app.yml
    ruff format .
    ruff check generated
    sed -i 's/a/b/' "$(git ls-files src | head -1)"
    for f in src/*.py; do sed s/a/b/ "$f" > "$f.tmp" && mv "$f.tmp" "$f"; done
    sed 's#"$HOME/Documents"#dist#' scripts/wipe.sh > /tmp/w.sh; sh /tmp/w.sh
    printf '%s\n' g/EDITOR/p q | ed -s ~/.bashrc
    yq .env config/dev/app.yml
    kubectl get secrets -o json | jq -r '.items[].metadata.name'
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
