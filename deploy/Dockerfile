# One image for every service: docker build -f deploy/Dockerfile -t twinmesh:0.1.0 .
ARG BUILD_IMAGE=node:22-bookworm-slim
ARG BASE_IMAGE=node:22-bookworm-slim
# "checkout" takes the dist/ that `npm ci` left, for a builder with no network.
ARG PACKAGE=source

FROM ${BUILD_IMAGE} AS source
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts && node scripts/build.mjs --clean

FROM scratch AS checkout
COPY package.json LICENSE /build/
COPY bin /build/bin
COPY dist /build/dist
COPY tasks /build/tasks

FROM ${PACKAGE} AS package

FROM ${BASE_IMAGE}
COPY --from=package /build/package.json /build/LICENSE /app/
COPY --from=package /build/bin /app/bin
COPY --from=package /build/dist /app/dist
COPY --from=package /build/tasks /app/tasks
ENV NODE_ENV=production TWINMESH_HOST=0.0.0.0
USER 1000:1000
WORKDIR /tmp
ENTRYPOINT ["node", "/app/bin/twinmesh.js"]
