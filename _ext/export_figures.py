"""Save each figure of the built book under its own name, for slides: `make figures`."""

from base64 import b64decode
from pathlib import Path

import nbformat

built, folder = Path("_build/jupyter_execute"), Path("_build/figures")
folder.mkdir(exist_ok=True)
captions = []
for path in [built / "index.ipynb", *sorted(built.glob("chapters/*.ipynb"))]:
    for cell in nbformat.read(path, 4).cells:
        if figure := cell.metadata.get("mystnb", {}).get("figure"):
            name = f"{path.stem.partition('-')[0]}-{figure.name.removeprefix('fig-')}.png"
            (image,) = (
                o.data["image/png"] for o in cell.outputs if "image/png" in o.get("data", {})
            )
            (folder / name).write_bytes(b64decode(image))
            captions.append(f"![]({name})\n\n{figure.caption}\n")
(folder / "captions.md").write_text("\n".join(captions), "utf-8")
print(f"{len(captions)} figures are in {folder}")
