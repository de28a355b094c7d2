import pytest

from tests.effects.following import deleted

MAKEFILE = """\
include common.mk
OUT ?= build
LOGS = $(patsubst %.in,%.log,$(wildcard *.in))
ifeq ($(DEEP),1)
EXTRA := cache
else
EXTRA := none
endif
.PHONY: all clean
all: ; rm first
clean: tidy # a comment
\t-@$(RM) -r $(OUT) \\
\t  $(EXTRA)
\tfor f in $(LOGS); do rm $$f; done
tidy:
\tcd sub; rm $@.tmp
\trm $(SHARED) $(shell echo made)
again:
\t$(MAKE) -C sub
a.in:
\trm never
drop-%: %.in
\trm $*.db $<
loop: loop
\t$(MAKE) loop
"""
TIDIED = ["sub/tidy.tmp", "shared", "made"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("make", ["first"]),
        ("make -j 4 clean", [*TIDIED, "build", "none", "a.log"]),
        ("make clean DEEP=1 OUT=o", [*TIDIED, "o", "cache", "a.log"]),
        ("OUT=e make tidy clean", [*TIDIED, "e", "none", "a.log"]),
        ("make drop-a drop-b", ["a.db", "a.in"]),
        ("make again", ["sub/inner"]),
        ("make -f sub/Makefile", ["inner"]),
        ("make -n clean; make a.in loop missing", []),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_recipes_are_followed(box, command, expected, line_end):
    box.write({"Makefile": MAKEFILE.replace("\n", line_end), "common.mk": "SHARED = shared\n"})
    box.write({"a.in": "", "sub/Makefile": "x:\n\trm inner\n"})
    assert deleted(box, command) == expected
