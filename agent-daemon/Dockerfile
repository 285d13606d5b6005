# A shared machine on a server. docs/machines.md says how to build, pair and run it.
FROM node:24-bookworm

RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap socat ripgrep python3-venv tini \
  && rm -rf /var/lib/apt/lists/*

ARG FRONTDESK_URL
RUN npm install --global "${FRONTDESK_URL:?Give --build-arg FRONTDESK_URL=https://your-deployment}/daemon.tgz"

USER node
RUN mkdir /home/node/.frontdesk
VOLUME /home/node/.frontdesk
ENTRYPOINT ["tini", "--", "frontdesk"]
CMD ["run"]
