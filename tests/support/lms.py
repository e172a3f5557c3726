"""What Canvas and Moodle do with an upload, modelled on the rules in their importers' source.

Canvas: `lib/gradebook_importer.rb` and `app/models/abstract_assignment.rb`. Moodle, in
`mod/assign/feedback`: `offline/importgradeslib.php` and `file/importziplib.php`.
"""

import csv
import io
import re
import zipfile


def table(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"))))


def canvas_import(path, gradebook):
    """`gradebook` maps (user id, assignment id) to a mark. A blank cell erases one."""
    head, *body = table(path)
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    width = head.index("Section") + 1
    assert head[:width] == [name for name in identity if name in head]
    assert len(head) > width
    after = dict(gradebook)
    for row in (row for row in body if "Points Possible" not in row[0]):
        for heading, cell in zip(head[width:], row[width:], strict=True):
            if not re.search("(Current|Final|Override) (Score|Points|Grade)", heading):
                after[row[1], re.fullmatch(r".* \((\d+)\)", heading)[1]] = cell or None
    return after


def canvas_number(cell):
    """The last comma or full stop is the decimal mark."""
    *whole, last = re.split("[,.]", cell)
    return float(f"{''.join(whole)}.{last}" if whole else last)


def canvas_reupload(path, attachments):
    """By user id, the comment's file. `attachments` maps an attachment's id to its owner's."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            user, attachment, *_rest = filter(str.isdigit, name.split("_"))
            assert attachments[attachment] == user
            found[user] = archive.read(name)
    return found


def moodle_import(path, words, prefix, point="."):
    """By participant id, the grade and the comment. `words` are the headings in this language."""
    head, *body = table(path)
    identifier, grade, maximum, _modified, comment = map(head.index, words)
    found = {}
    for row in body:
        assert row[identifier].startswith(prefix)
        assert re.fullmatch(rf"\d+({re.escape(point)}\d+)?", row[grade])
        mark, most = (float(row[at].replace(point, ".")) for at in (grade, maximum))
        assert mark <= most
        found[row[identifier].removeprefix(prefix)] = mark, row[comment]
    return found


def moodle_feedback(path):
    """By participant id, or a team's by its group's id, the feedback file's text."""
    found = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            _name, participant, *plugin, _rest = name.split("/")[0].split("_", 4)
            assert plugin == ["assignsubmission", "file"]
            found[participant] = archive.read(name).decode()
    return found
