"""Apache, with or without PHP."""

import os
from pathlib import Path

from tests.apps.app import App, run, write_files
from tests.optional import installed, program, require

MODULE_FOLDER = Path("/usr/lib/apache2/modules")
USER = "www-data"  # whom Apache becomes, if root starts it

# Whatever an application or its plugins try, PHP has no way to reach the network or send mail.
PHP_SETTINGS = """
allow_url_fopen = Off
disable_functions = curl_init,curl_exec,curl_multi_exec,fsockopen,pfsockopen,\
stream_socket_client,socket_connect,ftp_connect,ftp_ssl_connect,gethostbyname,gethostbynamel,\
gethostbyaddr,dns_get_record,checkdnsrr,getmxrr,mail
display_errors = Off
log_errors = On
opcache.enable = On
"""


class ApacheApp(App):
    # A kept-alive connection holds a process, and Apache adds processes only slowly.
    tuning = ("StartServers 12", "MaxSpareServers 12", "MaxRequestWorkers 40", "KeepAliveTimeout 1")

    def _serve(self, root, directives, modules=(), php=False):
        apache = program("apache2", "apache2")
        lines = [
            f"LoadModule {name}_module {installed(MODULE_FOLDER / f'mod_{name}.so', 'apache2')}"
            for name in ("mpm_prefork", "authz_core", "mime", "dir", *modules)
        ]
        if php:
            lines += self._php_directives()
        if os.geteuid() == 0:
            lines += [f"User {USER}", f"Group {USER}"]
            run("chown", "-R", f"{USER}:", self.folder)
        pid_file, config = self.folder / "apache.pid", self.folder / "apache.conf"
        lines += [
            f"ServerRoot {self.folder}",
            f"DefaultRuntimeDir {self.folder}",
            f"PidFile {pid_file}",
            f"Listen 127.0.0.1:{self.port}",
            "ServerName 127.0.0.1",
            f"DocumentRoot {root}",
            "TypesConfig /etc/mime.types",
            f"ErrorLog {self.folder}/apache2.log",
            f'CustomLog {self.access_log} "%>s %r"',
            *self.tuning,
            *directives,
        ]
        config.write_text("\n".join(lines) + "\n")
        self._launch([apache, "-DFOREGROUND", "-f", config], pid_file)

    def _php_settings(self):
        path = self.folder / "php.ini"
        path.write_text(PHP_SETTINGS)
        return path

    def _php_directives(self):
        module = next(MODULE_FOLDER.glob("libphp*.so"), None)
        require(module, "Apache has no PHP (package libapache2-mod-php)")
        return [
            f"LoadModule php_module {module}",
            f"PHPIniDir {self._php_settings()}",
            "AddHandler application/x-httpd-php .php",
            "DirectoryIndex index.php",
        ]


class SharedApache(ApacheApp):
    """Debian's settings. /pages.html links to so many pages, and /names.html to as many hosts."""

    tuning = (
        *("StartServers 5", "MinSpareServers 5", "MaxSpareServers 10", "MaxRequestWorkers 150"),
        *("KeepAlive On", "MaxKeepAliveRequests 100", "KeepAliveTimeout 5"),
    )

    def __init__(self, pages):
        self.pages = pages

    def url(self, path="/", name="site"):
        return f"http://{name}.shared.localhost:{self.port}{path}"

    def _start(self):
        numbers = range(self.pages)
        words = (str(n).translate(str.maketrans("0123456789", "abcdefghij")) for n in numbers)
        files = {
            f"{n}.html": f"<title>{w}</title>" + f"<p>On {w}." * 200 for n, w in enumerate(words)
        }
        for index, name in (("pages.html", "site"), ("names.html", "name{}")):
            urls = (self.url(f"/{n}.html", name.format(n)) for n in numbers)
            files[index] = "".join(f'<a href="{url}">.</a>' for url in urls)
        write_files(self.folder / "www", files)
        self._serve(self.folder / "www", [])
