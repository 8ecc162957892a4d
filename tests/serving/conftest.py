import os

from vllm_server import PRIVATE

os.environ.update(PRIVATE)
os.environ.setdefault("FOOTHILL_MEMORY", "2G")
