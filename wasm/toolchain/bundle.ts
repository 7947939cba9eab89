export async function bundle(_: { minify: boolean }) {}
export async function writeTypes() {}
