FROM python:3.11.13-slim-bookworm AS build
WORKDIR /source
COPY deploy/requirements.txt deploy/
RUN python -m venv /opt/codewitness \
    && /opt/codewitness/bin/pip install --no-cache-dir --require-hashes -r deploy/requirements.txt
COPY pyproject.toml README.md ./
COPY migrations migrations
COPY services services
COPY shared shared
RUN /opt/codewitness/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11.13-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/codewitness codewitness
COPY --from=build /opt/codewitness /opt/codewitness
ENV PATH=/opt/codewitness/bin:$PATH CODEWITNESS_HOME=/var/lib/codewitness PYTHONUNBUFFERED=1
USER 10001
WORKDIR /var/lib/codewitness
EXPOSE 8000
CMD ["codewitness", "serve", "--host", "0.0.0.0", "--port", "8000"]
