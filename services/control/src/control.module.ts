import { Inject, Module, type DynamicModule, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { controlPlugin } from './api/plugin.js';
import { Control } from './control.js';

/** Mounts control's routes in a Nest application. */
@Module({})
export class ControlModule implements OnModuleInit {
  static register(control: Control): DynamicModule {
    return { module: ControlModule, providers: [{ provide: Control, useValue: control }] };
  }

  constructor(
    @Inject(Control) private readonly control: Control,
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    void fastify.register(controlPlugin, { control: this.control });
  }
}
