import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.*;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Loads each synonym file behind a stop filter, and prints what the first argument's words expand to. */
public class Expand {
    public static void main(String[] arguments) throws Exception {
        for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            var parser = new SolrSynonymParser(true, true, new StandardAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET));
            parser.parse(Files.newBufferedReader(Path.of(file)));
            var tokenizer = new StandardTokenizer();
            tokenizer.setReader(new java.io.StringReader(arguments[0]));
            try (var stream = new SynonymGraphFilter(tokenizer, parser.build(), true)) {
                var term = stream.addAttribute(CharTermAttribute.class);
                for (stream.reset(); stream.incrementToken(); ) System.out.print(term + " ");
                System.out.println();
            }
        }
    }
}
