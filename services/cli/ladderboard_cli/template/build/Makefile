CFLAGS ?= -O2

libchacha20.a: chacha20.o
	$(AR) rcs $@ $^

chacha20.o: chacha20.c chacha20.h
