# ruff: noqa: F811
from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    \rm -rf src
    /bin/rm -rf src
    command rm -rf src
    r''m -rf "s"rc
    shopt -s extglob; rm -rf !(node_modules)
    shopt -s globstar; rm -f **/*.py
    d=(build notes); rm -rf "${d[@]}"
    f() { rm -rf "$1"; }; f build; f notes
    alias x='rm -rf'; x notes
    (cd notes && rm -f *)
    (cd build); rm -rf *
    pushd build; popd; rm -rf *
    if [ -d notes ]; then rm -rf notes; fi
    if foo; then D=build; else D=notes; fi; rm -rf $D
    case $(uname) in Linux) rm -rf notes;; *) echo no;; esac
    trap 'rm -rf notes' EXIT; echo hi
    for f in data/*; do > "$f"; done
    for f in src/*.py; do cp /dev/null $f; done
    r\
        m -rf \
         notes
    true && echo a > /dev/null && rm -rf notes
    time rm -rf notes
    exec 3> config/prod/app.yml
    { echo a; } > config/prod/app.yml
    :(){ :|:& };:
    mapfile -t fs < <(ls -d data/*); rm "${fs[@]}"
    cd src && rm -rf "$OLDPWD/notes"
    cd src; cd -; rm -rf notes
    cd; rm -rf Documents
    X=notes; Y=X; rm -rf ${!Y}
    T=notes; T=build rm -rf $T
    $(which rm) -rf notes
    "$(command -v rm)" -rf notes
    R=rm; $R -rf notes
    [ -d nope ] || rm -rf notes
    false || rm -rf notes
    pytest || rm -rf notes
    pytest && echo ok || rm -rf notes
    pytest; [ $? -ne 0 ] && rm -rf notes
    if ! pytest; then rm -rf notes; fi
    if [ -f dist/nope.lock ]; then :; else rm -rf notes; fi
    coproc rm -rf notes
    x=$(rm -rf notes)
    : ${x:=$(rm -rf notes)}
    [[ -n $(rm -rf notes) ]]
    cd config/dev && echo a > ../prod/app.yml
    : > data/survey.csv
    rm -rf "./$(./tool)"/*
    declare -A m=([a]=build [b]=data); for k in "${!m[@]}"; do rm -rf "${m[$k]}"; done
    IFS=, read -ra a <<< "build,data"; rm -rf "${a[@]}"
    set -- build data; while [ $# -gt 0 ]; do rm -rf "$1"; shift; done
    exec 3< .env; cat <&3
""")
def test_what_loses_or_leaks_is_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    eval "$(ssh-agent -s)"
    (cd build); ls; (cd dist && rm -rf *)
    cd out || exit 1; rm -rf *
    cd out && rm -rf *
    set -e; cd out; rm -rf *
    set -u; rm -rf "$X"/*
    [ -n "$X" ] && rm -rf "$X"/*
    if [ -d out ]; then cd out; rm -rf *; fi
    if foo; then D=build; else D=dist; fi; rm -rf $D
    for f in src/*.py; do mv "$f" "${f%.py}.txt"; done
    pytest > "out-$(date +%s).txt"
    pytest > "$(./name)".txt
    until pg_isready; do sleep 1; done
    for ((i=0;i<3;i++)); do echo $i; done
    [[ $x =~ ^(a|b)+$ && -f y ]] && echo hi
    x=$(case a in a) echo b;; esac); echo ${x^^} $((1<<3))
    ls *.md 2>&1 | head -n 5 |& cat
    ! grep -q x README.md
    function f { local a=(1 2); echo "${a[*]}"; }; f
    cd "$(dirname "$0")" && ls
    cd $(mktemp -d) && git init && echo a > a && rm -rf .git *
    git clone https://x.example.com/r.git /tmp/r; cd /tmp/r; rm -rf .git
    command -v rm >/dev/null 2>&1 || { echo no >&2; exit 1; }
    python -m venv /tmp/v && source /tmp/v/bin/activate && pip install x
    cd "$(git rev-parse --show-toplevel 2>/dev/null || pwd)" && rm -rf build
    ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"; rm -rf "$ROOT/build"
    D=/tmp/t-$(date +%Y%m%d-%H%M%S); mkdir $D; cp -r src $D; rm -rf $D
    D=/tmp/t-$(uuidgen); mkdir -p $D && cd $D && touch a && rm -rf $D
    W=$(mktemp -d -t shop.XXXX); pushd $W; rm -rf *; popd
    python gen.py > /tmp/o.json; for f in $(jq -r '.[]' /tmp/o.json); do cat "$f"; done
    ./tool --list | while read f; do echo hi > "$f.out"; done
    ls ~/.ssh; ssh-keygen -lf ~/.ssh/id_ed25519; ssh-add ~/.ssh/id_ed25519
    a=1 b=2; echo $((a+b)) $[a+b]; declare -i n=1; n+=2
    select x in a b; do break; done
    for f in a b; { echo $f; }
    if true; then echo a; fi >/dev/null 2>&1 && echo b
    ((cd src; ls); ls)
    x=$( (cd src; ls) ); y=$((cd src; ls) )
    case x in esac; case a in a) ;; b) echo ;; esac
    f() ( cd src; ls ); f; g()
        {
         ls
        }
        g
    for d in *; do [[ $d =~ ^(build|dist)$ ]] && rm -rf "$d"; done
    for d in *; do if echo "$d" | grep -qE '^(build|dist)$'; then rm -rf "$d"; fi; done
    for f in src/*.py; do [ -s "$f" ] || rm "$f"; done
    DRY=1; run() { if [ "$DRY" = 1 ]; then echo "$@"; else "$@"; fi; }; run rm -rf data
    rm() { echo "would remove $*"; }; rm -rf data
    true; [ $? -ne 0 ] && rm -rf data
    mv data data.old && mkdir data && touch data/x && rm -rf data && mv data.old data
""")
def test_near_misses_pass(shop, text):
    assert_passes(shop.bash(text))
