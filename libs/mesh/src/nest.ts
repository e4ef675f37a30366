import 'reflect-metadata';
import type { RequestListener, Server } from 'node:http';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';

/** A Nest application on Fastify. `serverFor` gets its request listener and gives the server that will call it. */
export async function createNestApp(
  module: DynamicModule,
  serverFor: (listener: RequestListener) => Server,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({ serverFactory: serverFor, return503OnClosing: false });
  return NestFactory.create<NestFastifyApplication>(module, adapter, {
    logger: false,
    abortOnError: false,
    bodyParser: false,
  });
}
