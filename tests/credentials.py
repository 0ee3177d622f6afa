"""Ordinary credentials, as they turn up in rollouts. Each is drawn here, and none is real."""

import random
import string

_ALPHABETS = {
    "mixed": string.ascii_letters + string.digits,
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "base64": string.ascii_letters + string.digits + "+/",
    "url": string.ascii_letters + string.digits + "-_",
}

# A line with § for the secret, and the secret's parts: text, or ALPHABET:LENGTH.
_KINDS = [
    # Errors
    ("Incorrect API key provided: §. You can find it in your account.", "letters:20"),
    ("Error code: 401 - {'error': {'message': 'Invalid API Key: §'}}", "mixed:32"),
    ("AuthenticationError: the key § has been revoked", "mixed:24"),
    ("API key not valid: §", "hex:32"),
    ("Invalid token '§' for this workspace", "hex:40"),
    ("401 Unauthorized: bad credentials (§)", "mixed:28"),
    ("Illegal header value b'Bearer §'", "url:43"),
    ("login failed for user 'app' with password '§'", "Tr0ub4dor&3"),
    ("The AWS Access Key Id § does not exist in our records", "AK IA upper:16"),
    ("Command '['curl', '-u', 'ci:§', 'api.test']' returned 22", "mixed:14"),
    ("Command '['mysql', '--password', '§', 'shop']' returned 1", "Winter digits:4 !"),
    # Prefixes, with no label
    ("sandbox connect §", "e2b _ hex:40"),
    ("using § now", "sk -proj- url:48"),
    ("using § now", "sk -ant-api03- url:93"),
    ("using § now", "sk -or-v1- hex:64"),
    ("using § now", "hf _ letters:34"),
    ("using § now", "gh p_ mixed:36"),
    ("using § now", "gh u_ mixed:36"),
    ("using § now", "github _pat_ mixed:22 _ mixed:59"),
    ("using § now", "gl pat- url:20"),
    ("using § now", "xo xp- digits:12 - digits:12 - hex:32"),
    ("using § now", "AI za url:35"),
    ("using § now", "ya29 . url:80"),
    ("using § now", "AS IA upper:16"),
    ("using § now", "npm _ mixed:36"),
    ("using § now", "py pi-AgEIcHlwaS5vcmc url:70"),
    ("using § now", "tv ly-dev- mixed:32"),
    ("using § now", "ls v2_pt_ hex:32 _ hex:10"),
    ("using § now", "rk _live_ mixed:24"),
    ("using § now", "S G. url:22 . url:43"),
    ("using § now", "da pi hex:32"),
    ("using § now", "dckr _pat_ url:27"),
    ("using § now", "ey J url:20 .ey J url:40 . url:43"),
    ("-----BEGIN OPENSSH PRIVATE " + "KEY-----\n§\n-----END", "base64:70 \n base64:70"),
    # Commands
    ("psql 'host=db user=app password=§'", "lower:14"),
    ("curl -u deploy:§ api.example.com", "mixed:20"),
    ("curl -sS -X POST --user 'deploy:§' api.example.com", "hunter digits:2"),
    ("curl -u §: api.example.com", "mixed:32"),
    ("curl -b 'sid=§' shop.example.com", "hex:32"),
    ("mysql -u root -p§ shop", "mixed:20"),
    ("mysqldump -h db -uroot -p'§' shop", "s3cr3t! lower:3"),
    ("wandb login §", "hex:40"),
    ("wandb login --relogin §", "hex:40"),
    ("wandb.login(key='§')", "hex:40"),
    ("docker login -u ci -p § registry.test", "lower:12"),
    ("echo § | docker login -u ci --password-stdin", "mixed:24"),
    ("sshpass -p § ssh me@box", "lower:9"),
    ("redis-cli -h cache -a § ping", "mixed:16"),
    ("wget --password=§ ftp.test/a", "lower:10"),
    ("mongosh --username app --password § db.test", "lower:10"),
    ("vllm serve qwen --api-key § --port 8000", "token-abc digits:3"),
    ("modal token set --token-id ak-1 --token-secret §", "as- mixed:22"),
    ("aws configure set aws_secret_access_key §", "base64:40"),
    ("openssl rsa -in a.pem -passin pass:§", "lower:11"),
    ("ngrok config add-authtoken §", "mixed:27 _ mixed:21"),
    ("CREATE USER app IDENTIFIED BY '§';", "lower:10"),
    ("ALTER ROLE app WITH PASSWORD '§';", "lower:10"),
    ("machine api.wandb.ai login user password §", "hex:40"),
    # Headers
    ("curl -H 'Cookie: sessionid=§' shop.example.com", "mixed:32"),
    ("Cookie: theme=dark; _app=§; lang=en", "lower:26"),
    ("Set-Cookie: JSESSIONID=§; Path=/; HttpOnly", "hex:32"),
    ("Authorization: Basic §", "base64:22 =="),
    ("Authorization: Token §", "hex:40"),
    ("Proxy-Authorization: Negotiate §", "base64:60"),
    ("x-api-key: §", "hex:8 - hex:4 - hex:4 - hex:4 - hex:12"),
    ("PRIVATE-TOKEN: §", "url:20"),
    ("Ocp-Apim-Subscription-Key: §", "hex:32"),
    ("headers=[(b'x-auth-token', b'§')]", "mixed:24"),
    # URLs and connection strings
    ("postgresql://app:§@db:5432/runs", "lower:8"),
    ("redis://:§@cache:6379/0", "mixed:12"),
    ("git clone https://oauth2:§@git.test/a.git", "url:20"),
    ("https://maps.test/api?key=§&q=rome", "url:39"),
    ("https://api.test/weather?q=rome&appid=§", "hex:32"),
    ("https://s3.test/a?X-Amz-Signature=§", "hex:64"),
    ("https://hooks.slack" + ".com/services/§", "T0 upper:8 /B0 upper:8 / mixed:24"),
    ("https://api.telegram.org/bot§/getMe", "digits:10 :AA url:33"),
    ("Server=db;Uid=sa;Pwd=§;Encrypt=true", "Pa$$w0rd lower:2"),
    ("AccountName=runs;AccountKey=§;EndpointSuffix=core", "base64:86 =="),
    ("jdbc:mysql://db/shop?user=app&password=§&ssl=true", "lower:9"),
    # Variables and files
    ("PGPASSWORD=§ psql -h db", "lower:8"),
    ("export DB_PASS=§", "summer digits:2"),
    ("MYSQL_PWD=§", "lower:12"),
    ("SECRET_KEY_BASE=§", "hex:64"),
    ("AZURE_OPENAI_KEY_2=§", "hex:32"),
    ('declare -x TOGETHER_API_KEY="§"', "hex:64"),
    ("AWS_SESSION_TOKEN=§", "base64:400"),
    ("os.environ['WANDB_API_KEY'] = '§'", "hex:40"),
    ("os.getenv('SERPER_API_KEY', '§')", "hex:40"),
    ("SECRET_KEY = '§'", "django-insecure- lower:8 (#&* lower:8 )=+ lower:20"),
    ("api_key: str = '§'", "letters:24"),
    ("requests.get(url, auth=('ci', '§'))", "lower:12"),
    ("smtp.login('bob@x.test', '§')", "Mai1 letters:6"),
    ('imap.login(user, "§")', "lower:10"),
    ("htpasswd -bc /etc/nginx/.htpasswd bob § && nginx", "lower:10"),
    ("htpasswd -n -B -C 10 -b bob '§' > users", "lower:10"),
    ("HTTPBasicAuth('ci', '§')", "hunter digits:2"),
    ('{"user": "app", "password": "§"}', "purple␣walrus␣ lower:7"),
    ('{"clientSecret": "§"}', "mixed:3 8Q~ url:34"),
    ('{"auths": {"registry.test": {"auth": "§"}}}', "base64:28"),
    ('{"api_keys": ["§"]}', "mixed:32"),
    ("db:\n  password: §\n  port: 5432", "lower:12"),
    ("- name: DB_PASSWORD\n  value: §", "mixed:16"),
    ("client-key-data: §", "base64:120"),
    ("<password>§</password>", "lower:10"),
    ("//registry.test/:_authToken=§", "hex:8 - hex:4 - hex:4 - hex:4 - hex:12"),
    ("kubectl --token=§ get pods", "lower:6 . lower:16"),
    ("password=§ host=db", "my_ lower:6"),
    ("password=§", "digits:8"),
    ('{"user": "app", "pass": "§"}', "lower:10"),
    ("passphrase => '§'", "lower:12"),
]


def made_up(seed=0):
    """Each kind's line, with § where its secret goes, and a secret."""
    chance = random.Random(seed)

    def drawn(part):
        name, _, size = part.partition(":")
        if name not in _ALPHABETS or not size:
            return part.replace("␣", " ")
        return "".join(chance.choices(_ALPHABETS[name], k=int(size)))

    return [(line, "".join(map(drawn, parts.split(" ")))) for line, parts in _KINDS]


def shows(text, secret):
    """Whether any 7 characters in a row of the secret are in the text."""
    return any(secret[at : at + 7] in text for at in range(max(len(secret) - 6, 1)))
