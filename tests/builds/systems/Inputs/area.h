#ifdef __cplusplus
extern "C"
#endif
int area(int width, int height);
