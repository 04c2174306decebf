"""An agent that counts words. Set BATON_URL and BATON_TOKEN, run it, and give it work with `/assign`."""

import logging
import os
import sys
from collections import Counter

from baton_agent import AssignmentContext, BatonError, Bridge, MentionContext

url, token = os.environ.get("BATON_URL"), os.environ.get("BATON_TOKEN")
if not url or not token:
    sys.exit("Set BATON_URL to the server's address, and BATON_TOKEN to an agent's token from the Agents page.")

bridge = Bridge(url, token=token)


@bridge.on_assignment
async def count_words(work: AssignmentContext) -> str:
    await work.update("Counting")
    counts = Counter(work.description.lower().split())
    table = "".join(f"{count}\t{word}\n" for word, count in counts.most_common())
    await work.upload_artifact("words.txt", table.encode())
    return f"{counts.total()} words, {len(counts)} of them different."


@bridge.on_mention
async def introduce(mention: MentionContext) -> str:
    return f"Hello, {mention.message['name']}. Assign me some text and I will count its words."


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("baton_agent").setLevel(logging.INFO)
    try:
        bridge.run()
    except BatonError as error:
        sys.exit(str(error))
