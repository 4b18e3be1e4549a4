"""Takes out what two runs cannot have in common: the present time, new ids and the folder's name."""

import datetime
import json
import re
from pathlib import Path

from support.home import Json

STARTED = datetime.datetime.now(datetime.UTC)
# Only a date of this run is replaced. One from a file or a database must be equal.
DAYS = [STARTED, STARTED + datetime.timedelta(hours=1)]
TODAY = "|".join(f"{day:%Y-%m-%d}" for day in DAYS)
REPLACEMENTS = [
    # The layout of a time stays, since a script may parse it.
    (rf"(?:{TODAY})([T ])\d\d:\d\d:\d\d\.\d+", r"<date>\1<time>.<fraction>"),
    (rf"(?:{TODAY})([T ])\d\d:\d\d:\d\d", r"<date>\1<time>"),
    (TODAY, "<date>"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<id>"),
    (r"\bid=[0-9a-f]{8}\b", "id=<short id>"),
    (r'"(elapsed_seconds|created_at)": \d+\.?\d*(e-\d+)?', r'"\1": "<seconds>"'),
    (r'"elapsed_formatted": "\d+\.\d+m?s"', '"elapsed_formatted": "<duration>"'),
    (r'"ttl_remaining": \d+', '"ttl_remaining": "<seconds>"'),
    # The sample's documents hold the time at which they were made.
    (r"sha256:[0-9a-f]{64}", "sha256:<checksum>"),
]


def normalise(outcome: Json, folder: Path) -> Json:
    text = json.dumps(outcome, ensure_ascii=False).replace(str(folder), "<home>")
    handles = re.findall(r'"(?:handle|deleted)": "(\w{8,})"', text)
    for number, handle in enumerate(dict.fromkeys(handles), 1):
        text = text.replace(handle, f"<handle {number}>")
    for pattern, replacement in REPLACEMENTS:
        text = re.sub(pattern, replacement, text)
    return dict(json.loads(text))
