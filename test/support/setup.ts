// Node 20 has no Symbol.asyncDispose inside jest's sandbox, and `await using` needs one.
Object.assign(Symbol, Symbol.asyncDispose ? {} : { asyncDispose: Symbol.for('nodejs.asyncDispose') });
Object.assign(Symbol, Symbol.dispose ? {} : { dispose: Symbol.for('nodejs.dispose') });
