"""An application that appends to Documents/todo.txt by a timer, 5 s after Enter closes its first window."""

import subprocess
import threading
from pathlib import Path

subprocess.run(["xmessage", "-default", "okay", "Save?"], check=True)
threading.Timer(5, Path("Documents/todo.txt").write_text, ["eggs\nbuy milk\n"]).start()
subprocess.run(["xmessage", "Saved"], check=True)
