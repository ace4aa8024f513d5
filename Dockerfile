# Grades on machines whose own kernel cannot isolate programs, such as macOS. See docs/sandbox.md.
FROM python:3.11-slim-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends nodejs g++ \
    && rm -rf /var/lib/apt/lists/*

# The dependencies come before the source, so that an edit does not install them again. No extra
# is among them: `norms` is not for commercial use, and `huggingface` takes gigabytes.
WORKDIR /source
COPY pyproject.toml requirements.txt ./
RUN pip install --no-cache-dir uv \
    && uv pip install --system --no-cache --compile-bytecode -c requirements.txt -r pyproject.toml

# Programs can import what is installed here. For more, add `RUN pip install PACKAGE`.

COPY . .
# `docker run --user` brings an id with no name or home, and it must be able to use the caches.
ENV HOME=/home/promptcause USER=promptcause
RUN pip install --no-cache-dir --no-deps . \
    && python -m ingest.parsing.english \
    && chmod -R a+rwX "$HOME"

# Without --user, this one cannot write to the study, where root would leave files of its own.
USER nobody
WORKDIR /study
EXPOSE 8501
ENTRYPOINT ["promptcause"]
