"""`make bench` runs every benchmark here, and `make bench ARGS="engine startup"` some. Each gets a fresh process."""

import subprocess
import sys
from pathlib import Path

names = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py") if "\ndef main(" in path.read_text())
failed = []
for name in sys.argv[1:] or names:
    if name not in names:
        sys.exit(f"There is no benchmark {name}. Choose from {', '.join(names)}.")
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-c", f"from tests.benchmarks.{name} import main; main()"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
