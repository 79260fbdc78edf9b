import os
import time

from edgar_assets.errors import StoreError


def job(kind):
    match kind:
        case "hang":
            time.sleep(600)
        case "crash":
            os._exit(9)
        case "eat":
            bytearray(2 << 30)
        case "bug":
            raise KeyError("oops")
        case "outage":
            raise StoreError("S3 is away")
    return os.getpid()
