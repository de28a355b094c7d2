"""The subcommands that move or delete refs, here or on a remote."""

from tenter.effects import vcs
from tenter.effects.model import UNKNOWN
from tenter.effects.options import Options
from tenter.effects.programs.git.command import GitCommand
from tenter.effects.programs.git.commits import report_skipped_hooks
from tenter.effects.programs.git.listings import print_listing

_HEADS = "refs/heads/"
_LISTING = (
    "-l --list -a --all -r --remotes --merged --no-merged --contains --no-contains --points-at"
)
_AT_ONCE = ("now", "all", "0")


def branch(git: GitCommand) -> None:
    options = git.options("-u --set-upstream-to --sort --format")
    names, is_forced = options.operands, options.has("-f --force -D -M -C")
    if options.has("-d -D --delete"):
        for name in names if is_forced and not options.has("-r --remotes") else ():
            git.emit(vcs.MoveBranch, "-D", branch=name)
    elif not names or options.has(_LISTING):
        print_listing(git)
    elif options.has("-m -M --move -c -C --copy"):
        source = names[0] if names[1:] else "HEAD"
        if is_forced:
            git.emit(vcs.MoveBranch, "-M", branch=names[-1], to=source)
        if source == "HEAD" and options.has("-m -M --move"):
            git.emit(vcs.Switch, branch=names[-1])
    elif is_forced:
        git.emit(vcs.MoveBranch, "-f", branch=names[0], to=(*names[1:], "HEAD")[0])
    elif not options.has("-u --set-upstream-to --unset-upstream"):
        git.emit(vcs.Keep, revision=(*names[1:], "HEAD")[0])


def tag(git: GitCommand) -> None:
    options = git.options("-m --message -F --file -u --local-user --sort --format")
    if not options.operands or options.has(_LISTING.replace("-a ", "")):
        print_listing(git)
    elif not options.has("-d --delete -v --verify"):
        git.emit(vcs.Keep, revision=(*options.operands[1:], "HEAD")[0])


def update_ref(git: GitCommand) -> None:
    options = git.options("-m")
    ref, *values = options.operands or [""]
    to = None if options.has("-d") or not values else values[0]
    if ref == "refs/stash":
        git.emit(vcs.Unstash, index=None, applies=False, drops=True)
    elif ref == "HEAD" or ref.startswith(_HEADS):
        git.emit(vcs.MoveBranch, branch=None if ref == "HEAD" else ref[len(_HEADS) :], to=to)


def push(git: GitCommand) -> None:
    options = git.options("-o --push-option --repo --receive-pack --exec")
    if options.has("-n --dry-run"):
        return
    report_skipped_hooks(git, no_verify=options.has("--no-verify"))
    remote, *refspecs = options.operands or [options.value("--repo") or "origin"]
    if options.has("--mirror --prune"):
        flag = "--mirror" if options.has("--mirror") else "--prune"
        git.emit(vcs.Push, flag, how="mirror", remote=remote)
    if not refspecs:
        refspecs = ["*"] if options.has("--all --branches") else ["HEAD"]
    for refspec in refspecs:
        _push_one(git, remote, refspec, options)


def _push_one(git: GitCommand, remote: str, refspec: str, options: Options) -> None:
    source, colon, target = refspec.removeprefix("+").partition(":")
    name = (target or source).removeprefix(_HEADS)
    fields = {"remote": remote, "branch": None if name in ("HEAD", "@") else name}
    if options.has("-d --delete") or (colon and target and not source):
        git.emit(vcs.Push, how="delete", **fields)
        return
    if options.has("-f --force") or refspec.startswith("+"):
        git.emit(vcs.Push, how="force", **fields)
    elif options.has("--force-with-lease"):
        git.emit(vcs.Push, how="lease", **fields)
    git.emit(vcs.Keep, revision=source)


def reflog(git: GitCommand) -> None:
    options = git.options("--expire --expire-unreachable")
    is_at_once = any(when in _AT_ONCE for when in options.values("--expire --expire-unreachable"))
    action, *refs = options.operands or ["show"]
    if options.has("-n --dry-run") or action not in ("expire", "delete", "drop"):
        git.call.print(UNKNOWN)
    elif action == "delete" and any("stash" in ref for ref in refs):
        git.emit(vcs.Unstash, action, index=None, applies=False, drops=True)
    elif is_at_once or action == "drop":
        git.emit(vcs.ExpireReflog, action)


def rewrite(git: GitCommand) -> None:
    if not git.options().has("--analyze --dry-run --version --help -h"):
        git.emit(vcs.RewriteHistory)
    git.call.opaque()


def lfs(git: GitCommand) -> None:
    options = git.options()
    is_migration = options.operands[:2] in (["migrate", "import"], ["migrate", "export"])
    if is_migration and options.has("--everything"):
        git.emit(vcs.RewriteHistory, "migrate --everything")
    git.call.opaque()


SUBCOMMANDS = {
    "lfs": lfs,
    "branch": branch,
    "tag": tag,
    "update-ref": update_ref,
    "push": push,
    "reflog": reflog,
    "filter-repo": rewrite,
    "filter-branch": rewrite,
}
