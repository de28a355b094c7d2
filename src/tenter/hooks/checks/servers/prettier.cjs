const path = require("node:path");
const { serve } = require("./serve.cjs");

const TEMPLATE = /\{%|(?<!\$)\{\{/;
const TEMPLATE_BLOCK = /\{%/;
// Prettier takes `{{ x }}` for nested mappings in YAML, and rewraps tags in markup.
const CORRUPTED_BY = { yaml: TEMPLATE, html: TEMPLATE, markdown: TEMPLATE_BLOCK, css: TEMPLATE };

serve((prettier) => {
  async function isIgnored(file, root) {
    for (const folder of new Set([process.cwd(), root])) {
      for (const name of [".prettierignore", ".gitignore"]) {
        const options = { ignorePath: path.join(folder, name), resolveConfig: false };
        if ((await prettier.getFileInfo(file, options)).ignored) return true;
      }
    }
    return false;
  }

  async function rewrite({ root, files }) {
    const [[file, text]] = Object.entries(files);
    if (await isIgnored(file, root)) return [];
    await prettier.clearConfigCache();
    const config = await prettier.resolveConfig(file, { editorconfig: true });
    const info = await prettier.getFileInfo(file, { plugins: config?.plugins });
    const parser = config?.parser ?? info.inferredParser;
    if (!parser || CORRUPTED_BY[parser]?.test(text)) return [];
    try {
      return [await prettier.format(text, { ...config, filepath: file })];
    } catch (error) {
      if (error.loc || error instanceof SyntaxError) return [];
      throw error;
    }
  }

  return { rewrite };
});
