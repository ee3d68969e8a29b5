"""One small shop, written in each kind of source, and built by that kind's own tools."""

import json
import shutil
import subprocess

import jinja2

from tests.support.commands import ROOT
from tests.support.sites import Response

SOURCES = ROOT / "tests/sources"
DATA = (SOURCES / "data.json").read_text()
PAGES = ("index", "contact")
KINDS = ("jinja", "liquid", "handlebars", "erb", "php", "react", "vue", "svelte")
RUBY = """
require "erb"; require "json"; include ERB::Util
def data = JSON.parse(ARGV[1])
def render(name) = ERB.new(File.read("#{name}.html.erb")).result(binding)
print render("layout") { render(ARGV[0]) }
"""
PHP = '$data = json_decode($argv[2]); include "$argv[1].php";'


def missing_tool(kind):
    if kind in ("erb", "php"):
        program = {"erb": "ruby", "php": "php"}[kind]
        return None if shutil.which(program) else program
    has_packages = shutil.which("node") and (ROOT / "scripts/node/node_modules/esbuild").is_dir()
    return None if kind == "jinja" or has_packages else "npm ci --prefix scripts/node"


def _output(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True).stdout


def build(kind, folder, mode=""):
    """The built files, by name. With the mode "dev", components are built as a development server would."""
    if kind == "jinja":
        engine = jinja2.Environment(loader=jinja2.FileSystemLoader(folder), autoescape=True)
        return {f"{name}.html": engine.get_template(f"{name}.html").render(json.loads(DATA)) for name in PAGES}
    if kind in ("erb", "php"):
        command = ("ruby", "-e", RUBY) if kind == "erb" else ("php", "-r", PHP)
        return {f"{name}.html": _output(*command, name, DATA, cwd=folder) for name in PAGES}
    return json.loads(_output("node", ROOT / "scripts/node/build-site.mjs", kind, folder, DATA, mode, cwd=folder))


def serve(site, kind, folder):
    """Builds the shop onto a Site, and returns the addresses of its pages."""
    site.add("/shop.css", Response((SOURCES / "shop.css").read_text(), headers={"Content-Type": "text/css"}))
    for name, text in build(kind, folder).items():
        site.add(f"/{name}", Response(text, headers={"Content-Type": "text/javascript"}) if name == "app.js" else text)
    return [f"{site.own}/{name}.html" for name in PAGES]
