image: {repository: tools/cache, tag: "6"}
