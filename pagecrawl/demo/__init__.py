"""A generated site, and a loopback server that the demo and the benchmark run it on."""

from pagecrawl.demo.process import Server, serve
from pagecrawl.demo.server import Answer, Hit, Site
from pagecrawl.demo.site import DemoSite

__all__ = ["Answer", "DemoSite", "Hit", "Server", "Site", "serve"]
