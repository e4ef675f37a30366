export default async function stopSharedMesh() {
  await globalThis.sharedMesh?.stop();
}
