FROM python:3.12.11-slim-bookworm

# LightGBM, which `train` uses, needs OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY keyshelf /source/keyshelf
RUN pip install --no-cache-dir /source && rm -r /source

ENV KEYSHELF_HOME=/data KEYSHELF_CACHE=/models PYTHONUNBUFFERED=1
RUN useradd --uid 1000 --create-home keyshelf && install -d -o keyshelf /data /models
USER keyshelf
WORKDIR /data
RUN keyshelf fetch --models-only

ENTRYPOINT ["keyshelf"]
