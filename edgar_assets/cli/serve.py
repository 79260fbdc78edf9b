import socket

import click

from edgar_assets.errors import InputError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. To serve other machines, also put your name in EDGAR_ASSETS_ALLOWED_HOSTS.",
)
def serve(port: int, host: str) -> None:
    """Open the explorer and its HTTP API. It shows new data as runs commit it."""
    import uvicorn

    from edgar_assets.store import Store
    from edgar_assets.web.app import create_app

    with Store() as store, listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        config = uvicorn.Config(create_app(store), log_level="warning", server_header=False)
        click.echo(f"Serving {store.home} at {address} (the API is at {address}/api). Ctrl-C stops it.")
        uvicorn.Server(config).run([listener])


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (while")[0]
        raise InputError(f"Cannot listen on {host} port {port}: {cause}; try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
