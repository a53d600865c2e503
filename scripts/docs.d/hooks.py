"""What the site has that the pages lack on a git host: the API docs, links to them, and a grid."""

import json
import re
import subprocess
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel


class Verbatim(File):
    """A file that is copied as it is, even if it is Markdown, as the licences of rustdoc's fonts are."""

    def is_documentation_page(self):
        return False


def on_files(files, config):
    """Adds rustdoc's output under api/, and the licences, so that links to them are checked too."""
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"])
    rustdoc = Path(json.loads(metadata)["target_directory"], "doc")
    sources = {f"api/{path.relative_to(rustdoc).as_posix()}": path for path in rustdoc.rglob("*.*")}
    sources |= {path.name: path for path in Path(config.docs_dir).glob("LICENSE-*")}
    for uri, path in sources.items():
        if path.is_file() and not path.name.startswith("."):
            file = Verbatim.generated(config, uri, abs_src_path=str(path))
            file.inclusion = InclusionLevel.INCLUDED
            files.append(file)
    return files


def with_api_link(markdown, recipe):
    title, rest = markdown.split("\n", 1)
    url = f"../../api/vck_cookbook/{recipe}/index.html"
    return f"{title}\n\nAPI: [`vck_cookbook::{recipe}`]({url})\n{rest}"


def in_grids(markdown):
    """Sets the `###` entries of each `##` section side by side."""

    def grid(section):
        head, *entries = re.split(r"^(?=### )", section, flags=re.M)
        cells = "".join(f"<div markdown>\n\n{entry}\n</div>\n" for entry in entries)
        return f'{head}<div class="grid" markdown>\n{cells}</div>\n\n' if entries else head

    return "".join(map(grid, re.split(r"^(?=## )", markdown, flags=re.M)))


def on_page_markdown(markdown, page, **_):
    if recipe := re.fullmatch(r"cookbook/(\w+)/README\.md", page.file.src_uri):
        return with_api_link(markdown, recipe[1])
    if page.file.src_uri == "docs/examples.md":
        return in_grids(markdown)
    return markdown


def on_serve(server, config, **_):
    """Keeps the server from polling `target/`, and from rebuilding the site whenever cargo runs."""
    server.unwatch(config.docs_dir)
    return server
