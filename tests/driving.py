"""Driving the real app with Textual's Pilot."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

from wugbench.tui.app import WugbenchApp


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def settle(self, seconds=90):
        """Wait until no background work is left."""
        async with asyncio.timeout(seconds):
            await self.pilot.pause()
            while self.app.tasks.busy:
                await self.pilot.pause(0.02)
            await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def enter(self, text):
        """Replace the text of the focused input, and submit it."""
        self.app.focused.value = text
        await self.press("enter")

    @property
    def screen(self):
        """What the user sees, as text."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    @property
    def errors(self):
        return [notice.message for notice in self.app._notifications]


@asynccontextmanager
async def running(path="wugbench.db", size=(80, 24), **options):
    app = WugbenchApp(Path(path), **options)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
