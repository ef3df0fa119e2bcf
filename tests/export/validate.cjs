// Prints the errors that the Khronos glTF validator finds in a GLB file, and exits with 1 if there are any.
const { readFileSync } = require('node:fs');
const { validateBytes } = require('gltf-validator');

validateBytes(new Uint8Array(readFileSync(process.argv[2])), { maxIssues: 0, writeTimestamp: false }).then(({ issues }) => {
  for (const issue of issues.messages.filter(({ severity }) => severity === 0).slice(0, 10)) {
    console.log(`${issue.code} at ${issue.pointer}: ${issue.message}`);
  }
  process.exitCode = issues.numErrors === 0 ? 0 : 1;
});
