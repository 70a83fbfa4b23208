# Tests of the console: its calls, and its page in headless Chromium.
colonnade_pytest(console)
