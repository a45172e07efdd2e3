"""Addresses that neither the tool nor Python may take, or show."""

# Each has the password s3c…r3t. PLACE is the host and port of a server that would take it.
FORMS = [
    "redis://PLACE/0?password=s3cr3t",
    "redis://PLACE/urls?pass=s3cr3t&db=1",
    "redis://PLACE/urls?s3cr3t",
    "redis://PLACE?password=s3cr3t",
    "redis://PLACE/urls?password=s3c@r3t",
    "redis://PLACE/urls?auth=s3c@localhost/r3t",
    "redis://ann:x@PLACE/urls?password=s3cr3t",
    "redis://PLACE/urls;Password=s3cr3t",
    "redis://PLACE,password=s3cr3t/urls",
    "redis://:s3cr3t",
    "redis://ann:s3cr3t/urls",
    "redis://PLACE:s3cr3t/urls",
    "redis://:s3c@r3t@PLACE",
    "redis://:s3cr3t@[127.0.0.1/urls",
    "redis://:s3cr3t@127.0.0.1:99999/urls",
    "reddis://:s3cr3t@PLACE/urls",
    "reddis://ann:s3cr3t/urls",
    "redis+sentinel://PLACE/urls?password=s3cr3t",
    "unix:///missing/redis.sock?password=s3cr3t",
    "redis:/:s3cr3t@PLACE/urls",
    "redis//:s3cr3t@PLACE",
    "redis:s3cr3t@localhost",
    "redis;//:s3c/r3t@PLACE/urls",
    " redis://:s3cr3t@PLACE/urls",
    "./redis://:s3cr3t@PLACE/urls",
    ":s3cr3t@PLACE/urls",
    "ann:s3cr3t@PLACE",
    "s3cr3t@PLACE/urls",
    "PLACE,password=s3cr3t",
]


def mistyped_addresses(server):
    return [form.replace("PLACE", f"127.0.0.1:{server.port}") for form in FORMS]
