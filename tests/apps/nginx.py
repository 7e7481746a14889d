"""nginx with gzip, over plain HTTP and over TLS with HTTP/2 on offer."""

from pathlib import Path

import trustme

from tests.apps.app import App, free_port, write_files
from tests.optional import program

CONFIG = """
daemon off;
pid {folder}/nginx.pid;
events {{}}
http {{
    include /etc/nginx/mime.types;
    {temporary_paths}
    log_format plain '$status $request';
    access_log {log} plain;
    gzip on;
    {http}
    server {{
        listen 127.0.0.1:{port} ssl http2;
        listen 127.0.0.1:{plain_port};
        ssl_certificate {folder}/site.pem;
        ssl_certificate_key {folder}/site.pem;
        root {root};
        {server}
    }}
}}
"""


class Nginx(App):
    """Serves the folder `root`, or else an empty one for `write` to fill.

    `url` is HTTPS, to be trusted with `ca_bundle`; `plain_url` is the same site over HTTP.
    `http` and `server` are further directives for those two blocks, such as a rate limit.
    """

    scheme = "https"

    def __init__(self, root=None, http="", server=""):
        self._given_root = root
        self._directives = {"http": http, "server": server}

    def plain_url(self, path="/"):
        return f"http://127.0.0.1:{self._plain_port}{path}"

    def write(self, files):
        """Add or replace files: a mapping from URL paths to text or bytes."""
        assert self._given_root is None, "the folder is not this server's own"
        write_files(self.root, files)

    def _start(self):
        nginx = program("nginx", "nginx-light")
        (self.folder / "www").mkdir()
        self.root = Path(self._given_root or self.folder / "www").resolve()
        self._plain_port = free_port()
        self.ca_bundle = str(self.folder / "authority.pem")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_bundle)
        certificate = authority.issue_cert("127.0.0.1", "localhost")
        certificate.private_key_and_cert_chain_pem.write_to_path(self.folder / "site.pem")
        uses = "client_body", "fastcgi", "proxy", "scgi", "uwsgi"
        config = self.folder / "nginx.conf"
        config.write_text(
            CONFIG.format(
                folder=self.folder,
                temporary_paths=" ".join(f"{use}_temp_path {self.folder / use};" for use in uses),
                log=self.access_log,
                port=self.port,
                plain_port=self._plain_port,
                root=self.root,
                **self._directives,
            )
        )
        self._launch([nginx, "-e", "stderr", "-c", config], self.folder / "nginx.pid")
