"""Object stores, and the local files that are copied to and from them."""

import re

from tenter.effects.call import Call
from tenter.effects.programs.subcommands import Row, has, tears_down, unseen

_REMOTE = re.compile(r"[\w-]{2,}:")
_RECURSIVE = r"--recursive|-[a-z]?[rR][a-z]?|[^\s*]*\*\S*"
LOCAL_EMULATOR = r"--endpoint(-url)?[= ]\S*(localhost|127\.0\.0\.1|localstack)\S*"
_empties = tears_down("cloud")


def _copies(call: Call, what: str) -> None:
    after = call.args[call.args.index(what.split()[-1]) + 1 :]
    names = [arg for arg in after if arg == "-" or not arg.startswith("-")]
    if len(names) < 2 or has(call.args, r"--exclude(=\S+)?|-x"):
        call.opaque()
        return
    source, target = names[:2]
    if _REMOTE.match(target) and not _REMOTE.match(source):
        call.read(source, "sent")
    elif not _REMOTE.match(target) and call.kind(target) == "file":
        call.write(target)
    else:
        call.opaque()


def _syncs_folders(call: Call, what: str) -> None:
    folders = [f"{arg}/" for arg in call.args if not arg.startswith("-")][1:3]
    call.run(["rsync", "-r", "--delete", *folders])


def _purges_folder(call: Call, what: str) -> None:
    call.run(["rm", "-r", *[arg for arg in call.args if not arg.startswith("-")][1:2]])


ROWS = (
    Row("aws", "s3 rb", _empties, unless=LOCAL_EMULATOR),
    Row("aws", "s3 rm", _empties, needs="--recursive", unless=LOCAL_EMULATOR),
    Row("aws", "s3 sync", _empties, needs="--delete", unless=LOCAL_EMULATOR),
    Row("aws", "s3 cp|sync|mv", _copies),
    Row("gsutil rclone", "rsync|sync|delete|purge", unseen, needs="-n"),
    Row("gsutil s3cmd s5cmd mc", "rb", _empties),
    Row("gsutil s3cmd s5cmd mc azcopy", "rm|del|remove", _empties, needs=_RECURSIVE),
    Row("gsutil", "rsync", _empties, needs="-[a-z]{,4}d[a-z]{,4}"),
    Row("gsutil", "cp|mv|rsync", _copies),
    Row("gcloud", "storage rm", _empties, needs=_RECURSIVE),
    Row("gcloud", "storage rsync", _empties, needs="--delete-unmatched-destination-objects"),
    Row("gcloud", "storage cp|mv|rsync", _copies),
    Row("rclone", "sync", _syncs_folders, unless=r"[\w-]{2,}:\S*"),
    Row("rclone", "purge|delete", _purges_folder, unless=r"[\w-]{2,}:\S*"),
    Row("rclone", "purge|delete|sync", _empties),
    Row("rclone", "copy|copyto|move", _copies),
    Row("hdfs hadoop", "dfs|fs", _empties, needs="-rm (-f )?-[rR]|-rmr"),
)
