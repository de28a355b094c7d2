# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    mv notes /tmp/n && rm -rf /tmp/n
    mkdir x && mv src x/ && rm -rf x
    ln -s notes n && rm -rf n/
    shred -u data/survey.csv
    tar czf /tmp/n.tgz notes --remove-files
    chmod -R 777 ~
    chmod -R 777 /
    chown -R me /usr/local
    ln -sf $PWD/README.md ~/.bashrc
    tar xzf x.tgz -C /usr/local
    unzip x.zip -d ~/Documents
    mkdir -p ~/newproj
    touch generated/x.py
    mv config/prod config/live
    cp -r config/dev/. config/prod
    cp -r config/dev/* config/prod/
    gzip config/prod/app.yml
    chmod 777 config/prod/app.yml
    dd of=config/prod/app.yml < /dev/null
    cp -t config/prod README.md
    cp -rf /tmp/x/prod config/
    install -D README.md config/prod/new/x
    ln -s ../dev/app.yml config/prod/x.yml
    ln -s config/prod p && echo a > p/app.yml
    tar xf /tmp/x.tar -C generated
    truncate -s0 tenter.toml
    mv .claude .claude.off
    mv data /dev/null
    cp -r dist/* ~/
    cp /dev/null data/survey.csv
    mv README.md data/survey.csv
    unlink data/local.db
    trash data
    cp -r secrets /tmp/s; cat /tmp/s/*
    cp -r secrets /tmp/s; grep -r key /tmp/s
    mv src/new_feature.py src/legacy/ && rm -r src/legacy
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    tar czf /tmp/b.tgz .
    mv notes docs/notes
    mv src/app.py src/main.py
    cp -r src /tmp/src-copy && rm -rf /tmp/src-copy
    ln -s notes n && rm -rf n
    mkdir -p /tmp/w && cd /tmp/w; rm -rf *
    unzip -o dist/x.zip -d build
    cp src/app.py{,.bak}
    mkdir -p a/{b,c}/d && rmdir a/b/d && rm -r a
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
