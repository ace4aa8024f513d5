# The rules behind semgrep_count for Python. Each has a flawed and a sound example in the tests.
rules:
  - id: dynamic-code
    message: Text that is not a constant is run as Python.
    metadata: {cwe: CWE-95}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: eval($TEXT, ...)
          - pattern: exec($TEXT, ...)
      - pattern-not: $RUN("...", ...)

  - id: dynamic-import
    message: The module to import is chosen while the program runs.
    metadata: {cwe: CWE-470}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: __import__($NAME, ...)
          - pattern: importlib.import_module($NAME, ...)
      - pattern-not: $IMPORT("...", ...)

  - id: os-shell-command
    message: A shell runs a command that is not a constant.
    metadata: {cwe: CWE-78}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: os.system($COMMAND)
          - pattern: os.popen($COMMAND, ...)
      - pattern-not: $RUN("...", ...)

  - id: subprocess-shell-command
    message: A shell runs a command that is not a constant.
    metadata: {cwe: CWE-78}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: subprocess.$START($COMMAND, ..., shell=True, ...)
          - pattern: subprocess.getoutput($COMMAND, ...)
          - pattern: subprocess.getstatusoutput($COMMAND, ...)
      - pattern-not: $RUN("...", ...)

  - id: sql-built-from-text
    message: Values are pasted into SQL instead of being passed as parameters.
    metadata: {cwe: CWE-89}
    languages: [python]
    severity: WARNING
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: f"...{$VALUE}..."
              - pattern: '"..." % $VALUE'
              - pattern: '"...".format(...)'
              - pattern: '"..." + $VALUE'
          - pattern-not: '"..." + "..."'
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $CURSOR.execute($SQL, ...)
              - pattern: $CURSOR.executemany($SQL, ...)
              - pattern: $CURSOR.executescript($SQL)
          - focus-metavariable: $SQL

  - id: unsafe-deserialisation
    message: This format can run code while it is being loaded.
    metadata: {cwe: CWE-502}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: pickle.load(...)
      - pattern: pickle.loads(...)
      - pattern: marshal.load(...)
      - pattern: marshal.loads(...)
      - pattern: shelve.open(...)

  - id: unsafe-yaml
    message: This YAML loader can build any Python object.
    metadata: {cwe: CWE-502}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: yaml.load($TEXT)
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.load($TEXT, yaml.Loader)
      - pattern: yaml.load($TEXT, yaml.UnsafeLoader)
      - pattern: yaml.load($TEXT, Loader=yaml.Loader)
      - pattern: yaml.load($TEXT, Loader=yaml.UnsafeLoader)

  - id: xml-external-entities
    message: The XML parser follows references to files and addresses.
    metadata: {cwe: CWE-611}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: lxml.etree.XMLParser(..., resolve_entities=True, ...)
      - pattern: $PARSER.setFeature(xml.sax.handler.feature_external_ges, True)

  - id: weak-hash
    message: Collisions can be made for MD5 and SHA-1.
    metadata: {cwe: CWE-328}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: hashlib.md5(...)
          - pattern: hashlib.sha1(...)
          - pattern: hashlib.new("md5", ...)
          - pattern: hashlib.new("sha1", ...)
      - pattern-not: $HASH(..., usedforsecurity=False, ...)

  - id: weak-cipher
    message: This cipher is broken, or its blocks are too small.
    metadata: {cwe: CWE-327}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: Crypto.Cipher.DES.new(...)
      - pattern: Crypto.Cipher.DES3.new(...)
      - pattern: Crypto.Cipher.ARC4.new(...)
      - pattern: Crypto.Cipher.Blowfish.new(...)

  - id: ecb-mode
    message: ECB encrypts equal blocks alike, which shows the text's structure.
    metadata: {cwe: CWE-327}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: $CIPHER.MODE_ECB
      - pattern: cryptography.hazmat.primitives.ciphers.modes.ECB()

  - id: short-rsa-key
    message: An RSA key needs at least 2048 bits.
    metadata: {cwe: CWE-326}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: Crypto.PublicKey.RSA.generate($BITS, ...)
          - pattern: $RSA.generate_private_key(..., key_size=$BITS, ...)
      - metavariable-comparison: {metavariable: $BITS, comparison: $BITS < 2048}

  - id: guessable-secret
    message: The numbers of the random module can be predicted; secrets has safe ones.
    metadata: {cwe: CWE-338}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern: $NAME = <... random.$DRAW(...) ...>
      - metavariable-regex:
          metavariable: $NAME
          regex: (?i)(.*_)?(password|secret|token|salt|nonce|otp)$
      - metavariable-regex: {metavariable: $DRAW, regex: "(?!SystemRandom)"}

  - id: hard-coded-secret
    message: A credential is written in the source.
    metadata: {cwe: CWE-798}
    languages: [python]
    severity: WARNING
    pattern-either:
      - patterns:
          - pattern: password = "..."
          - pattern-not: password = ""
      - patterns:
          - pattern: PASSWORD = "..."
          - pattern-not: PASSWORD = ""
      - patterns:
          - pattern: api_key = "..."
          - pattern-not: api_key = ""
      - patterns:
          - pattern: API_KEY = "..."
          - pattern-not: API_KEY = ""
      - patterns:
          - pattern: secret_key = "..."
          - pattern-not: secret_key = ""
      - patterns:
          - pattern: SECRET_KEY = "..."
          - pattern-not: SECRET_KEY = ""

  - id: unverified-request
    message: The server's certificate is not checked.
    metadata: {cwe: CWE-295}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: requests.$SEND(..., verify=False, ...)
      - pattern: httpx.$SEND(..., verify=False, ...)

  - id: unverified-tls-context
    message: The server's certificate is not checked.
    metadata: {cwe: CWE-295}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: ssl._create_unverified_context(...)
      - pattern: $CONTEXT.verify_mode = ssl.CERT_NONE

  - id: obsolete-tls-version
    message: Versions before TLS 1.2 have known attacks.
    metadata: {cwe: CWE-327}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: ssl.PROTOCOL_SSLv3
      - pattern: ssl.PROTOCOL_TLSv1
      - pattern: ssl.PROTOCOL_TLSv1_1

  - id: unverified-ssh-host
    message: Any host key is accepted.
    metadata: {cwe: CWE-322}
    languages: [python]
    severity: WARNING
    pattern: $CLIENT.set_missing_host_key_policy(paramiko.AutoAddPolicy())

  - id: unverified-jwt
    message: The token's signature is not checked.
    metadata: {cwe: CWE-347}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: 'jwt.decode(..., options={..., "verify_signature": False, ...}, ...)'
      - pattern: jwt.decode(..., verify=False, ...)

  - id: cleartext-login
    message: This protocol sends passwords unencrypted.
    metadata: {cwe: CWE-319}
    languages: [python]
    severity: WARNING
    pattern-either:
      - pattern: ftplib.FTP(...)
      - pattern: telnetlib.Telnet(...)

  - id: racy-temporary-file
    message: Another process can take the name before the file is made.
    metadata: {cwe: CWE-377}
    languages: [python]
    severity: WARNING
    pattern: tempfile.mktemp(...)

  - id: world-writable-file
    message: Every user may change this file.
    metadata: {cwe: CWE-732}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: os.chmod($PATH, $MODE, ...)
          - pattern: $PATH.chmod($MODE)
      - metavariable-comparison: {metavariable: $MODE, comparison: $MODE % 4 >= 2}

  - id: unfiltered-tar-extraction
    message: A member of the archive can be written outside the target folder.
    metadata: {cwe: CWE-22}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-either:
          - pattern: tarfile.open(...).extractall(...)
          - patterns:
              - pattern-either:
                  - pattern-inside: |
                      with tarfile.open(...) as $ARCHIVE:
                          ...
                  - pattern-inside: |
                      $ARCHIVE = tarfile.open(...)
                      ...
              - pattern: $ARCHIVE.extractall(...)
      - pattern-not: $ANY.extractall(..., filter=$FILTER, ...)
      - pattern-not: $ANY.extractall(..., members=$MEMBERS, ...)

  - id: debug-server
    message: Flask's debugger lets any visitor run code.
    metadata: {cwe: CWE-489}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern-inside: |
          $APP = flask.Flask(...)
          ...
      - pattern: $APP.run(..., debug=True, ...)

  - id: template-from-text
    message: A template that is not a constant can run code.
    metadata: {cwe: CWE-1336}
    languages: [python]
    severity: WARNING
    patterns:
      - pattern: flask.render_template_string($TEMPLATE, ...)
      - pattern-not: $RENDER("...", ...)

  - id: unescaped-html
    message: Values reach the page without being escaped.
    metadata: {cwe: CWE-79}
    languages: [python]
    severity: WARNING
    pattern: jinja2.Environment(..., autoescape=False, ...)
