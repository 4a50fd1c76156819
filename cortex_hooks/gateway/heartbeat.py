"""Ask the engine now and then: that keeps it up, and lets a health probe cost nothing."""

import threading
import time

from cortex_engine.errors import CortexError
from cortex_hooks.client import Client

_SECONDS = 10


class Heartbeat:
    def __init__(self, client: Client) -> None:
        self.is_well, self._client = True, client
        threading.Thread(target=self._beat, daemon=True).start()

    def _beat(self) -> None:
        while True:
            time.sleep(_SECONDS)
            try:
                asked = {"method": "POST", "arguments": {}}
                self.is_well = self._client.exchange(
                    "/web/hello", asked, project="global"
                ).is_success
            except CortexError:
                self.is_well = False
