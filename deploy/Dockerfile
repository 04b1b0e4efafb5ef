FROM python:3.12-slim

RUN --mount=type=bind,target=/source,rw \
    pip install --no-cache-dir --constraint /source/constraints.txt /source

RUN useradd --create-home voiceapp && install -d -o voiceapp /data /home/voiceapp/.cache
USER voiceapp
ENV VOICEAPP_DATA_DIR=/data
# The data directory, and the models.
VOLUME /data /home/voiceapp/.cache
EXPOSE 8000
CMD ["voiceapp", "serve", "--host", "0.0.0.0", "--server", "uvicorn"]
