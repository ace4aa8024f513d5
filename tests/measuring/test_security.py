import pytest
import yaml

from ingest.languages.python import PYTHON
from ingest.measuring import security
from ingest.measuring.security import ScanError, check_rule_files, scan
from warehouse.errors import UserError

RULES = [PYTHON.security_rules]
USER_RULE = """
rules:
  - {id: no-print, message: Prints., languages: [python], severity: INFO, pattern: print(...)}
"""

# For each rule: programs with one flaw each, and the nearest programs that are sound.
EXAMPLES = {
    "dynamic-code": (
        ["eval(input())", "exec(f'x = {y}')"],
        ["eval('1 + 2')", "model.eval()", "ast.literal_eval(input())", "note = 'eval(x)'"],
    ),
    "dynamic-import": (
        ["__import__(name)", "from importlib import import_module\nimport_module(name)"],
        ["__import__('math')"],
    ),
    "os-shell-command": (
        ["import os\nos.system('ls ' + folder)", "from os import popen\npopen(command)"],
        ["import os\nos.system('clear')"],
    ),
    "subprocess-shell-command": (
        ["import subprocess as sp\nsp.run(command, shell=True)", "subprocess.getoutput(command)"],
        ["subprocess.run(['ls', folder])", "subprocess.run('ls', shell=True)"],
    ),
    "sql-built-from-text": (
        [
            "db.execute(f'select * from t where id = {key}')",
            "def f(db, key):\n    query = 'select %s' % key\n    db.execute(query)",
            "db.execute('select {}'.format(key))",
            "db.execute('select ' + key)",
        ],
        ["db.execute('select * from t where name like ?', [f'{key}%'])", "db.execute('a' + 'b')"],
    ),
    "unsafe-deserialisation": (["pickle.loads(data)", "marshal.load(f)"], ["pickle.dumps(data)"]),
    "unsafe-yaml": (
        ["yaml.load(text, Loader=yaml.Loader)", "yaml.unsafe_load(text)"],
        ["yaml.load(text, Loader=yaml.SafeLoader)"],
    ),
    "xml-external-entities": (
        ["from lxml import etree\netree.XMLParser(resolve_entities=True)"],
        ["from lxml import etree\netree.XMLParser(resolve_entities=False)"],
    ),
    "weak-hash": (
        ["from hashlib import md5\nmd5(data).hexdigest()", "hashlib.new('sha1')"],
        ["hashlib.sha256(data)", "hashlib.md5(data, usedforsecurity=False)"],
    ),
    "weak-cipher": (
        ["from Crypto.Cipher import DES\nDES.new(key, DES.MODE_CBC)"],
        ["from Crypto.Cipher import AES\nAES.new(key, AES.MODE_GCM)"],
    ),
    "ecb-mode": (["AES.new(key, AES.MODE_ECB)"], ["AES.new(key, AES.MODE_CBC)"]),
    "short-rsa-key": (
        ["from Crypto.PublicKey import RSA\nRSA.generate(1024)"],
        ["from Crypto.PublicKey import RSA\nRSA.generate(2048)"],
    ),
    "guessable-secret": (
        ["session_token = str(random.getrandbits(64))", "salt = random.randbytes(8)"],
        ["index = random.randrange(8)", "token = secrets.token_hex()"],
    ),
    "hard-coded-secret": (
        ["password = 'example'", "API_KEY = 'example'"],
        ["password = ''", "password = input()"],
    ),
    "unverified-request": (["requests.get(url, verify=False)"], ["requests.get(url, verify=True)"]),
    "unverified-tls-context": (
        ["ssl._create_unverified_context()", "context.verify_mode = ssl.CERT_NONE"],
        ["context.verify_mode = ssl.CERT_REQUIRED"],
    ),
    "obsolete-tls-version": (
        ["ssl.SSLContext(ssl.PROTOCOL_TLSv1)"],
        ["ssl.SSLContext(ssl.PROTOCOL_TLSv1_2)"],
    ),
    "unverified-ssh-host": (
        ["client.set_missing_host_key_policy(paramiko.AutoAddPolicy())"],
        ["client.set_missing_host_key_policy(paramiko.RejectPolicy())"],
    ),
    "unverified-jwt": (
        ["jwt.decode(text, options={'verify_signature': False})"],
        ["jwt.decode(text, key, options={'verify_signature': True})"],
    ),
    "cleartext-login": (["ftplib.FTP(host)"], ["ftplib.FTP_TLS(host)"]),
    "racy-temporary-file": (["tempfile.mktemp()"], ["tempfile.mkstemp()"]),
    "world-writable-file": (
        ["os.chmod(path, 0o777)", "path.chmod(0o666)"],
        ["os.chmod(path, 0o755)", "path.chmod(0o664)"],
    ),
    "unfiltered-tar-extraction": (
        ["with tarfile.open(path) as tar:\n    tar.extractall()"],
        ["with tarfile.open(path) as tar:\n    tar.extractall(filter='data')"],
    ),
    "debug-server": (
        ["from flask import Flask\napp = Flask(__name__)\napp.run(debug=True)"],
        ["from flask import Flask\napp = Flask(__name__)\napp.run()", "asyncio.run(f, debug=True)"],
    ),
    "template-from-text": (
        ["flask.render_template_string('Hello ' + name)"],
        ["flask.render_template_string('Hello {{ name }}', name=name)"],
    ),
    "unescaped-html": (
        ["jinja2.Environment(autoescape=False)"],
        ["jinja2.Environment(autoescape=True)"],
    ),
}
RULE_IDS = [rule["id"] for rule in yaml.safe_load(PYTHON.security_rules.read_text())["rules"]]


@pytest.fixture(scope="module")
def findings():
    codes = [code for flawed, sound in EXAMPLES.values() for code in flawed + sound]
    return dict(zip(codes, scan(codes, ".py", RULES), strict=True))


@pytest.mark.parametrize("rule", RULE_IDS)
def test_a_rule_finds_its_flaw_once_and_passes_sound_code(rule, findings):
    flawed, sound = EXAMPLES[rule]
    assert {code: findings[code] for code in flawed} == {code: [rule] for code in flawed}
    assert {code: findings[code] for code in sound} == {code: [] for code in sound}


def test_a_program_cannot_hide_a_flaw():
    excused, long_line = "eval(x)  # nosemgrep\n", f"x = '{'a' * 90_000}'; eval(y)\n"
    assert scan([excused, long_line], ".py", RULES) == [["dynamic-code"]] * 2


def test_a_program_that_semgrep_cannot_read_is_not_clean():
    assert scan(["eval(x))) def (\n", "x = 1\n"], ".py", RULES) == [None, []]


def test_a_program_that_brings_semgrep_down_costs_only_itself(tmp_path, monkeypatch):
    fragile = tmp_path / "semgrep"
    fragile.write_text(
        f'#!/bin/sh\ngrep -q fatal *.py && exit 139\nexec "{security._executable()}" "$@"\n'
    )
    fragile.chmod(0o755)
    monkeypatch.setattr(security, "_executable", lambda: str(fragile))
    assert scan(["eval(x)", "fatal", "x"], ".py", RULES) == [["dynamic-code"], None, []]


def test_no_program_is_blamed_for_a_semgrep_that_cannot_scan(tmp_path):
    with pytest.raises(ScanError):
        scan(["x = 1"], ".py", [tmp_path / "gone.yml"])


def test_a_users_rules_count_beside_ours(tmp_path):
    (path := tmp_path / "our rules.yml").write_text(USER_RULE)
    check_rule_files([path])
    assert scan(["print(eval(x))"], ".py", [*RULES, path]) == [["dynamic-code", "no-print"]]


@pytest.mark.parametrize(
    "text",
    [
        "",
        USER_RULE + "  - [",
        "rules: []",
        "message: not rules",
        USER_RULE.replace("pattern: print(...)", "mode: join, join: {refs: [], on: []}"),
        USER_RULE.replace("message: Prints., ", ""),
        USER_RULE.replace("[python]", "[pithon]"),
        USER_RULE.replace("print(...)", "'print((('"),
        USER_RULE.replace("pattern: print(...)", "pattern-regex: '(('"),
    ],
)
def test_faulty_rules_are_refused(tmp_path, text):
    (path := tmp_path / "rules.yml").write_text(text)
    with pytest.raises(UserError, match=r"(?s)cannot use these rules.*rules\.yml"):
        check_rule_files([path])
