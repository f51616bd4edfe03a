"""Small workbooks for tests."""

import io
import zipfile

import openpyxl


def xlsx(rows, change=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def ods(table):
    """From the XML inside its one table."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="s">{table}</table:table></office:spreadsheet>'
        )
    return file.getvalue()


def edited(content, old, new, member="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        assert old in source.read(member)
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))
    return file.getvalue()
