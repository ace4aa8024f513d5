# Grades on machines whose own kernel cannot isolate programs, such as macOS.
FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends make nodejs g++ \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /promptcause
COPY . .
RUN make install
# Programs can import what is installed here: add `RUN .venv/bin/pip install PACKAGE` for more.
ENTRYPOINT ["/promptcause/.venv/bin/promptcause"]
