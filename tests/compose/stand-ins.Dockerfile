# Debian's packages in the place of the official images, as far as docker-compose.yml uses those.
FROM ladderboard-stand-in-debian AS redis
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends redis-server >/dev/null

FROM ladderboard-stand-in-debian AS postgres
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends postgresql >/dev/null \
    && install -d -o postgres -m 700 /var/lib/postgresql/data
COPY start-postgres /
ENV PGDATA=/var/lib/postgresql/data PATH=/usr/lib/postgresql/15/bin:$PATH
USER postgres
STOPSIGNAL SIGINT
CMD ["sh", "/start-postgres"]
