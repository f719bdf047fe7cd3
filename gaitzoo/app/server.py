"""Serving the page to this machine alone."""

import os
import signal
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import resources
from typing import Any

from gaitzoo.gallery.gallery import Gallery
from gaitzoo.support.errors import GaitzooError

HOST = "127.0.0.1"
MAX_UPLOAD = "4gb"
# The browser itself then refuses whatever Gradio's page would fetch from elsewhere.
_POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


class _OwnContentOnly:
    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def with_policy(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"content-security-policy", _POLICY)]
            await send(message)

        await self.app(scope, receive, with_policy)


def serve(gallery: Gallery, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted. Uploads go to a private folder, which goes with the server."""
    gallery.engine().load()
    with tempfile.TemporaryDirectory(prefix="gaitzoo-uploads-") as uploads:
        os.environ.update(
            GRADIO_ANALYTICS_ENABLED="False",
            GRADIO_TEMP_DIR=uploads,
            HF_HUB_DISABLE_TELEMETRY="1",
            no_proxy=f"{HOST},{os.environ.get('no_proxy', '')}",  # Gradio checks on itself
        )
        import gradio as gr
        from starlette.middleware import Middleware
        from starlette.middleware.trustedhost import TrustedHostMiddleware

        from gaitzoo.app.page import build_page

        page = build_page(gallery)
        # Another site's name can be pointed at this address; its requests are refused.
        hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
        try:
            _, url, _ = page.launch(
                server_name=HOST,
                server_port=port or None,
                share=False,
                quiet=True,
                prevent_thread_lock=True,
                ssr_mode=False,
                mcp_server=False,
                enable_monitoring=False,
                max_file_size=MAX_UPLOAD,
                footer_links=[],
                theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
                css=(resources.files("gaitzoo.app") / "templates/style.css").read_text("utf-8"),
                app_kwargs={"middleware": [hosts, Middleware(_OwnContentOnly)]},
            )
        except OSError as error:
            raise GaitzooError(f"Port {port} is in use. Choose another with --port.") from error
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        on_ready(url)
        with suppress(KeyboardInterrupt):
            while not threading.Event().wait(1):  # in steps, or Windows would miss Ctrl+C
                pass
        page.close(verbose=False)
