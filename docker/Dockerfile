# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/edgar-assets UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
# For a GPU node: --build-arg EXTRAS="--extra cluster --extra gpu"
ARG EXTRAS="--extra cluster"
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --no-install-project $EXTRAS
COPY README.md ./
COPY edgar_assets edgar_assets
COPY spid spid
COPY dbt_project dbt_project
RUN uv sync --locked --no-dev --no-editable $EXTRAS

FROM python:3.12-slim
RUN useradd --create-home --uid 1000 edgar
COPY --from=build /opt/edgar-assets /opt/edgar-assets
ENV PATH=/opt/edgar-assets/bin:$PATH DAGSTER_HOME=/home/edgar/dagster EDGAR_ASSETS_HOME=/home/edgar/data
USER edgar
WORKDIR /home/edgar
RUN mkdir dagster data
COPY --chown=edgar docker/dagster.yaml dagster/
COPY --chown=edgar workspace.yaml ./
# Parses the dbt project once, here, rather than on every node.
RUN python -c "import edgar_assets.defs"
CMD ["celery", "-A", "edgar_assets.cluster.worker", "worker"]
