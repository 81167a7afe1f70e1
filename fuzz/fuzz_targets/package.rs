#![no_main]

anyy_fuzz::target!(package);
