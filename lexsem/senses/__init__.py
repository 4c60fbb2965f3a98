"""Word senses as clusters of paraphrases (Cocos & Callison-Burch 2016)."""
