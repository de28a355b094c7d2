# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    pandoc README.md --output="$HOME/Documents/taxes.txt"
    sudo go build -o /usr/local/bin/shop .
    protoc --go_out=generated shop.proto
    npx esbuild src/a.ts --outdir=generated
    gpg --decrypt -o .env backup.gpg
    dasel put -f config/prod/app.yml -v true debug
    toml set tenter.toml guard.strict false
    ast-grep run -p a -r b --update-all generated
    taplo fmt tenter.toml
""")
def test_an_unknown_program_writes_what_its_options_name(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    pandoc README.md -o docs/readme.html
    gcc -o /tmp/a.out a.c
    gcc -o /dev/null a.c
    vite build --outDir /tmp
    cd ../other && kubectl get pods -o wide -o jsonpath='{.items[*]}' && ps -o pid
    protoc --go_out=generated --dry-run shop.proto
    lint --fix --config config/prod/app.yml src
    dasel -f config/prod/app.yml debug
    pandoc config/prod/app.yml -o src/app.py
    docker run --rm tool convert -o /etc/tool/out.json
""")
def test_formats_inputs_and_ordinary_outputs_pass(shop, text):
    assert_passes(shop.bash(text))
