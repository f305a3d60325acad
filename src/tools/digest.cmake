# Writes OUTPUT, a C file with a digest of the library PLUGIN.
file(SHA256 ${PLUGIN} digest)
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT} "const char weirPluginDigest[] = \"${digest}\";\n")
